apiVersion: batch/v1
kind: CronJob
metadata:
  name: dastur-nightly
spec:
  schedule: "0 2 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      # A retry carries on from the parts that are finished.
      backoffLimit: 2
      template:
        metadata:
          labels: {app: dastur, role: launcher}
        spec:
          restartPolicy: Never
          containers:
            - name: launcher
              image: dastur-launcher
              imagePullPolicy: Always
              args:
                - annotate
                - s3://corpus/news
                - --output=s3://corpus/annotated
                - --allow-empty
                - --runner=FlinkRunner
                - --flink_master=dastur-flink:8081
                - --flink_job_server_jar=/opt/dastur/job-server.jar
                - --parallelism=4
                - --sdk_location=container
                - --environment_type=EXTERNAL
                - --environment_config=localhost:50000
              envFrom:
                - secretRef: {name: dastur-storage}
              resources:
                requests: {cpu: 500m, memory: 1Gi}
