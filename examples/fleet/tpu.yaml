# Berth knows this family already; it is here to show the form.
tpu_types:
  - type: tpu7x
    shape_per_node: "2x2x1"
    shape_per_segment: "4x4x4"
    nodes_per_pod: 2304
    vendor_id: "0x1ae0"
    pci_device_id: "0x0076"
