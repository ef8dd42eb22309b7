generatorName: python
additionalProperties:
  packageName: berth_client
  projectName: berth-client
  packageVersion: 1.0.0
