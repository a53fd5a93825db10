"""Joint runs. To add a protocol, write a `plan.Protocol` in its own folder and list it here."""

# By name, "module:Class". They are imported on use, so that listing them loads nothing.
PROTOCOLS = {
    "oblivious": "cctree.joint.oblivious.protocol:Oblivious",
    "paper": "cctree.joint.paper.protocol:Paper",
    "compose": "cctree.joint.compose.protocol:Compose",
}
