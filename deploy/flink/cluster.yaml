# A Flink session cluster. Beside each TaskManager, a container runs dastur's Python workers.
#
# A TaskManager has one slot, as its slots would share one Python process and so one core.
# Only failures less than ten minutes apart count against a job's ten restarts. The first pause
# gives the launcher time to cancel a job whose fault a retry cannot mend.
apiVersion: v1
kind: ConfigMap
metadata:
  name: dastur-flink
data:
  FLINK_PROPERTIES: |
    jobmanager.rpc.address: dastur-flink
    blob.server.port: 6124
    jobmanager.memory.process.size: 1600m
    taskmanager.memory.process.size: 1200m
    taskmanager.memory.managed.size: 64m
    taskmanager.numberOfTaskSlots: 1
    restart-strategy.type: exponential-delay
    restart-strategy.exponential-delay.initial-backoff: 10s
    restart-strategy.exponential-delay.max-backoff: 2min
    restart-strategy.exponential-delay.attempts-before-reset-backoff: 10
    restart-strategy.exponential-delay.reset-backoff-threshold: 10min
---
apiVersion: v1
kind: Service
metadata:
  name: dastur-flink
spec:
  selector: {app: dastur, role: jobmanager}
  ports:
    - {name: rpc, port: 6123}
    - {name: blob, port: 6124}
    - {name: rest, port: 8081}
---
# Flink has no authentication, and Beam's workers run whatever code they are sent.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: dastur
spec:
  podSelector:
    matchLabels: {app: dastur}
  ingress:
    - from:
        - podSelector:
            matchLabels: {app: dastur}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: dastur-jobmanager
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: dastur, role: jobmanager}
  template:
    metadata:
      labels: {app: dastur, role: jobmanager}
    spec:
      containers:
        - name: jobmanager
          image: flink:1.20.3-java17
          args: [jobmanager]
          envFrom:
            - configMapRef: {name: dastur-flink}
          resources:
            requests: {cpu: 500m, memory: 1600Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: dastur-taskmanager
spec:
  replicas: 4
  selector:
    matchLabels: {app: dastur, role: taskmanager}
  template:
    metadata:
      labels: {app: dastur, role: taskmanager}
    spec:
      containers:
        - name: taskmanager
          image: flink:1.20.3-java17
          args: [taskmanager]
          envFrom:
            - configMapRef: {name: dastur-flink}
          resources:
            requests: {cpu: 100m, memory: 1200Mi}
        - name: workers
          image: dastur
          # A rebuilt image keeps its tag, and the workers must match the launcher.
          imagePullPolicy: Always
          args: [--worker_pool]
          envFrom:
            - secretRef: {name: dastur-storage}
          resources:
            requests: {cpu: "1", memory: 2Gi}
