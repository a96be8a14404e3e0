"Release notes": "Notas de la versión"
"Metrics by release": "Métricas por versión"
