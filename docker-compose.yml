# One broker and two nodes, to try a cluster. See docs/deployment.md.
#   docker compose up --detach --wait
#   docker compose run --rm shell

x-node: &node
  build: .
  command: [server]
  restart: unless-stopped
  # Time to hand its work over to the other node.
  stop_grace_period: 60s
  mem_limit: 1200m
  depends_on: [kafka]
  healthcheck:
    test: [CMD-SHELL, "curl --silent http://127.0.0.1:8088/healthcheck | grep -q '^{\"isHealthy\":true'"]
    interval: 5s
    start_period: 90s

x-settings: &settings
  KSQL_BOOTSTRAP_SERVERS: kafka:9092
  KSQL_KSQL_SERVICE_ID: compose_
  KSQL_KSQL_STREAMS_NUM_STANDBY_REPLICAS: 1
  # Only this machine reaches the ports below. Before opening them, see docs/security.md.
  MILLRACE_ALLOW_ANONYMOUS: "true"
  MILLRACE_MEMORY: 1g
  MILLRACE_WORKERS: 2

services:
  kafka:
    image: apache/kafka:4.4.0
    restart: unless-stopped
    volumes: [kafka:/var/lib/kafka/data]
    environment:
      CLUSTER_ID: bWlsbHJhY2UtY29tcG9zZQ
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://kafka:9092,CONTROLLER://kafka:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1

  node1:
    <<: *node
    ports: ["127.0.0.1:8088:8088"]
    volumes: [node1:/var/lib/millrace]
    environment:
      <<: *settings
      KSQL_KSQL_ADVERTISED_LISTENER: http://node1:8088

  node2:
    <<: *node
    ports: ["127.0.0.1:8089:8088"]
    volumes: [node2:/var/lib/millrace]
    environment:
      <<: *settings
      KSQL_KSQL_ADVERTISED_LISTENER: http://node2:8088

  shell:
    build: .
    command: [shell, "http://node1:8088"]
    profiles: [shell]
    stdin_open: true
    tty: true
    depends_on:
      node1: {condition: service_healthy}

volumes:
  kafka:
  node1:
  node2:
