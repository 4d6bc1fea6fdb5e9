#!/usr/bin/env python3
"""Starts a Python worker for a TaskManager, as the `boot` program does in Beam's images."""

import os
from argparse import ArgumentParser

import grpc
from apache_beam.portability.api import beam_provision_api_pb2, beam_provision_api_pb2_grpc
from apache_beam.runners.worker import sdk_worker_main
from google.protobuf.json_format import MessageToJson


def main() -> None:
    parser = ArgumentParser()
    parser.add_argument("--id", required=True)
    parser.add_argument("--provision_endpoint", required=True)
    options = parser.parse_known_args()[0]
    with grpc.insecure_channel(options.provision_endpoint) as channel:
        service = beam_provision_api_pb2_grpc.ProvisionServiceStub(channel)
        request = beam_provision_api_pb2.GetProvisionInfoRequest()
        job = service.GetProvisionInfo(request, metadata=[("worker_id", options.id)]).info
    os.environ.update(
        WORKER_ID=options.id,
        PIPELINE_OPTIONS=MessageToJson(job.pipeline_options),
        RUNNER_CAPABILITIES=" ".join(job.runner_capabilities),
        CONTROL_API_SERVICE_DESCRIPTOR=str(job.control_endpoint),
        LOGGING_API_SERVICE_DESCRIPTOR=str(job.logging_endpoint),
    )
    sdk_worker_main.main([])


if __name__ == "__main__":
    main()
