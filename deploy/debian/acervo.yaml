# The daemon's settings; see /usr/share/doc/acervo/docs/reference/settings.md. Credentials go in ./environment.
# After a change: systemctl restart acervo

listen: 127.0.0.1:8080
# public_url: https://models.example.org
