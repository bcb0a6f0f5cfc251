"""A breadth-first spanning tree: each node's parent is the first that invites it.

tickwire run examples/rounds/spanning_tree.py
"""

import tickwire as tw


class TreeNode(tw.Node):
    def on_start(self):
        self.parent, self.children = None, []
        if self.id == 0:
            self.parent, self.color = self, "red"
            self.send_all(flag="invite")

    def on_message(self, message):
        if message.flag == "accept":
            self.children.append(message.sender)
        elif self.parent is None:
            self.parent, self.color = message.sender, "green"
            self.link_with(self.parent).width = 4
            self.send(self.parent, flag="accept")
            self.send_all(flag="invite")


def build(seed, count=60):
    topology = tw.Topology(seed, until_quiet=True)
    topology.add_random(count, TreeNode)
    return topology
