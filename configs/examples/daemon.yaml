# acervo serve --config daemon.yaml
#
# Every setting may be left out. No credential belongs here: they come from
# AWS_* or an AWS profile, and from HF_TOKEN.

listen: 127.0.0.1:8080
public_url: https://models.example.org # the base of links in tables

# For several daemons, give each the same database and store (docs/reference/operating.md).
# database: postgres://acervo@db.example.org/acervo
# store: {type: s3, bucket: acervo-store, region: us-east-1}

mirrors:
  - name: archive
    type: s3
    bucket: models
    prefix: public
    region: us-east-1
    # endpoint: https://s3.example.org # for a store other than AWS
    # profile: archive                 # for credentials of its own
    public: true # anyone can read it, so pages and `pull` may link to it

  - name: hub
    type: huggingface
    repo: "ingeotec/{collection}"
    public: true

  - name: nas
    type: folder
    path: /mnt/nas/models

scrub:
  every: 24h
  read: 10 GB
