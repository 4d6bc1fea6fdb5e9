#!/usr/bin/env bash
# Schedules the Flex Template to run every night. docs/deploy.md explains the variables.
set -euo pipefail

: "${PROJECT:?}" "${REGION:?}" "${SERVICE_ACCOUNT:?}" "${TEMPLATE:?}" "${WORKER_IMAGE:?}"
: "${TEMP_LOCATION:?}" "${INPUT:?}" "${OUTPUT:?}"

# Dataflow refuses a job whose name is in use, so a long run is left to finish. Without a
# stagingLocation it would use a bucket of its own, which the service account may not write to.
request=$(jq --null-input '{
  launchParameter: {
    jobName: "dastur-nightly",
    containerSpecGcsPath: env.TEMPLATE,
    parameters: {
      input: env.INPUT,
      output: env.OUTPUT,
      options: (env.OPTIONS // "--allow-empty"),
      sdk_container_image: env.WORKER_IMAGE
    },
    environment: {
      serviceAccountEmail: env.SERVICE_ACCOUNT,
      tempLocation: env.TEMP_LOCATION,
      stagingLocation: (env.TEMP_LOCATION + "/staging")
    }
  }
}')

gcloud scheduler jobs create http dastur-nightly \
  --project "$PROJECT" \
  --location "$REGION" \
  --schedule "${SCHEDULE:-0 2 * * *}" \
  --time-zone "${TIME_ZONE:-Etc/UTC}" \
  --uri "https://dataflow.googleapis.com/v1b3/projects/$PROJECT/locations/$REGION/flexTemplates:launch" \
  --http-method POST \
  --headers Content-Type=application/json \
  --oauth-service-account-email "$SERVICE_ACCOUNT" \
  --message-body "$request"
