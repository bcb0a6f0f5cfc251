"""The behaviour of the simple modules in tictoc.ned."""

import tickwire as tw


class Player(tw.Component):
    def on_start(self):
        if self.serves:
            self.hit("ball")

    def process(self, ball, port):
        if self.hits > 0:
            self.after(self.draw(self.reaction_time), self.hit, ball)

    def hit(self, ball):
        self.hits -= 1
        self.port("out").send(ball)


class Wanderer(tw.Component):
    """Passes a message to a random neighbour, until it reaches the node that it is meant for."""

    def on_start(self):
        if self.index == 0:
            self.send_new()

    def process(self, message, port):
        destination, hops = message
        if destination == self.index:
            self.record("hops", hops)
            self.send_new()
        else:
            self.pass_on(destination, hops)

    def send_new(self):
        others = [index for index in range(self.vector_size) if index != self.index]
        self.pass_on(self.random.choice(others), 0)

    def pass_on(self, destination, hops):
        self.random.choice(self.ports("gate")).send((destination, hops + 1))
