generatorName: typescript-fetch
additionalProperties:
  npmName: berth-client
  npmVersion: 1.0.0
