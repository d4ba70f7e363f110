# One daemon. docs/deploy.md says how to make the key.
name: orrery

services:
  orrery:
    build: ../..
    image: orrery
    restart: unless-stopped
    ports:
      - 127.0.0.1:7447:7447
    environment:
      ORRERY_API_KEY_FILE: /run/secrets/api-key
    secrets: [api-key]
    volumes:
      - data:/data
    read_only: true
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]
    # The daemon sizes its threads and its memory budget from these. The health check is the image's.
    deploy:
      resources:
        limits: { cpus: "2", memory: 4G }

secrets:
  api-key:
    file: secrets/api-key

volumes:
  data:
