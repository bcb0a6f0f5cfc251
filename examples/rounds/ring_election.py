"""Chang and Roberts' election on a one-way ring: an id travels until it meets a higher one.

The highest comes all the way round. That takes at most n(n+1)/2 messages, and on average
n(1 + 1/2 + ... + 1/n). Then n more announce the winner.

tickwire run examples/rounds/ring_election.py --set count=30
"""

import tickwire as tw


class Candidate(tw.Node):
    def on_start(self):
        self.leader, self.label = None, self.id
        self.send_all(self.id, flag="candidate")

    def on_message(self, message):
        if message.flag == "elected":
            if self.leader is None:
                self.announce(message.content)
        elif message.content > self.id:
            self.send_all(message.content, flag="candidate")
        elif message.content == self.id:
            self.announce(self.id)

    def announce(self, leader):
        self.leader, self.color = leader, "red" if leader == self.id else "green"
        self.send_all(leader, flag="elected")


def build(seed, count=12):
    topology = tw.Topology(seed, running=False, until_quiet=True)
    topology.add_ring(count, Candidate, directed=True)
    topology.shuffle_ids()
    topology.start()
    return topology
