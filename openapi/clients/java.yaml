generatorName: java
library: native
additionalProperties:
  groupId: dev.berth
  artifactId: berth-client
  artifactVersion: 1.0.0
  invokerPackage: dev.berth.client
  apiPackage: dev.berth.client.api
  modelPackage: dev.berth.client.model
  useJakartaEe: true
  openApiNullable: false
  hideGenerationTimestamp: true
  # Without this, a list that was never set is sent as [], which is not the same as leaving it out.
  containerDefaultToNull: true
