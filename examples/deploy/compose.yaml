# docker compose up --detach
# docker compose exec abiline abiline init shop --owner "Your Name"
# docker compose exec abiline abiline person invite shop "Your Name" --public-url http://127.0.0.1:8470

services:
  abiline:
    build: { context: ../.., dockerfile: examples/deploy/Dockerfile }
    ports: ["127.0.0.1:8470:8470"]
    environment:
      ABILINE_MONGODB_URL: mongodb://mongodb/?replicaSet=abiline
      ABILINE_LLM_URL: http://ollama:11434
    volumes: ["abiline:/data"]
    depends_on:
      mongodb: { condition: service_healthy }
      ollama: { condition: service_started }
    restart: unless-stopped
    stop_grace_period: 200s

  mongodb:
    image: mongo:8.0
    command: ["--replSet", "abiline"]
    # The image turns this off, and mongod then refuses some kernels from 6.19 on: docker-library/mongo#762.
    environment: { GLIBC_TUNABLES: glibc.pthread.rseq=1 }
    volumes: ["mongodb:/data/db"]
    restart: unless-stopped
    # The first check also forms the one-node replica set.
    healthcheck:
      test:
        - CMD
        - mongosh
        - --quiet
        - --eval
        - >-
          try { rs.status() } catch (error) { rs.initiate({ _id: "abiline", members: [{ _id: 0, host: "mongodb" }] }) };
          quit(db.hello().isWritablePrimary ? 0 : 1)
      interval: 5s
      retries: 24

  ollama:
    image: ollama/ollama
    environment: { OLLAMA_NO_CLOUD: "1" }
    volumes: ["ollama:/root/.ollama"]
    restart: unless-stopped

volumes: { abiline: {}, mongodb: {}, ollama: {} }
