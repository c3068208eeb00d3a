apiVersion: apps/v1
kind: Deployment
metadata:
  name: queenside
spec:
  # The autoscaler sets the number of replicas.
  selector:
    matchLabels: {app.kubernetes.io/name: queenside}
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  template:
    metadata:
      labels: {app.kubernetes.io/name: queenside}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9464"
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # Longer than the delay before the stop and the worker's grace time together.
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: queenside}
      containers:
        - name: worker
          image: queenside
          args: [serve]
          env:
            - {name: QUEENSIDE_LISTEN, value: "0.0.0.0:50051"}
            - {name: QUEENSIDE_METRICS_LISTEN, value: "0.0.0.0:9464"}
            # With no limit on CPU, a worker would start a thread for each core of its node.
            - {name: QUEENSIDE_THREADS, value: "2"}
            # Three quarters of the limit on memory. The rest is for the program and its allocator.
            - {name: QUEENSIDE_MAX_MEMORY_MIB, value: "768"}
            - {name: QUEENSIDE_GRACE, value: 10s}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: metrics, containerPort: 9464}
          # A limit on CPU would throttle the network thread whenever searches fill the cores.
          resources:
            requests: {cpu: "2", memory: 1Gi}
            limits: {memory: 1Gi}
          readinessProbe:
            grpc: {port: 50051}
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            grpc: {port: 50051}
            periodSeconds: 10
            timeoutSeconds: 5
          # The port closes at once on SIGTERM, so the pod must first leave the Service and the callers' DNS.
          lifecycle:
            preStop:
              sleep: {seconds: 10}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
