"Release notes": "Notas de la versión"
