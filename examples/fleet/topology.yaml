# Which nodes share a fast fabric. A job of up to 16 nodes stays inside one block.
- topology: fabric
  cluster_default: true
  block:
    block_sizes: [16]
    blocks:
      - block: gpus
        nodes: h100-[01-08],a100-[01-02],l4-[01-02]
      - block: cube
        nodes: tpu-[01-16]

# The switches, for a request that says "topology": "network".
- topology: network
  tree:
    switches:
      - switch: spine
        children: leaf[1-4]
      - switch: leaf1
        nodes: h100-[01-04]
      - switch: leaf2
        nodes: h100-[05-08]
      - switch: leaf3
        nodes: a100-[01-02],l4-[01-02]
      - switch: leaf4
        nodes: tpu-[01-16]
