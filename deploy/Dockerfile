# Build from the repository's root, with --target cpu, gpu, flink or template:
#   docker build --platform linux/amd64 -f deploy/Dockerfile --target cpu -t dastur:cpu .

# The version in constraints.txt. A launcher and its workers must have the same Python and Beam.
FROM apache/beam_python3.11_sdk:2.79.0 AS beam

FROM gcr.io/dataflow-templates-base/python311-template-launcher-base:latest AS launcher

FROM maven:3.9-eclipse-temurin-17 AS job-server
COPY deploy/flink/pom.xml /build/
RUN mvn --batch-mode --quiet --file /build/pom.xml package

FROM python:3.11-slim AS cpu
COPY --from=beam /opt/apache/beam /opt/apache/beam
COPY pyproject.toml constraints.txt README.md /src/
COPY dastur /src/dastur
ENV UV_CONSTRAINT=/src/constraints.txt \
    UV_COMPILE_BYTECODE=1 \
    UV_NO_CACHE=1 \
    UV_SYSTEM_PYTHON=1 \
    OMP_NUM_THREADS=1 \
    RUN_PYTHON_SDK_IN_DEFAULT_ENVIRONMENT=1
RUN pip install --no-cache-dir uv && uv pip install "/src[azure,gcp,s3]"
ENTRYPOINT ["/opt/apache/beam/boot"]

FROM cpu AS gpu
RUN uv pip install "/src[torch]"
# The encoder of the `accurate` model, so that no worker has to download it.
ENV HF_HOME=/opt/huggingface
RUN hf download FacebookAI/xlm-roberta-base --revision e73636d4f797dec63c3081bb6ed5c7b0bb3f2089 \
    config.json model.safetensors sentencepiece.bpe.model tokenizer.json tokenizer_config.json
# Dataflow mounts the driver here. CUDA itself comes with torch.
ENV LD_LIBRARY_PATH=/usr/local/nvidia/lib64

FROM cpu AS flink
COPY --from=job-server /build/target/job-server.jar /opt/dastur/
ENTRYPOINT ["dastur"]

FROM cpu AS template
COPY --from=launcher /opt/google/dataflow/python_template_launcher /opt/google/dataflow/
COPY deploy/dataflow/launch.py /template/launch.py
ENV FLEX_TEMPLATE_PYTHON_PY_FILE=/template/launch.py
ENTRYPOINT ["/opt/google/dataflow/python_template_launcher"]
