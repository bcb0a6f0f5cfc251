"""A balancer deals jobs to three workers. Crash one, and see where its jobs go."""

import tickwire as tw


class Arrivals(tw.Component):
    def __init__(self):
        super().__init__()
        self.out, self.count = self.add_port("out"), 0

    def on_start(self):
        self.every("0.4s", self.emit)

    def emit(self):
        self.count += 1
        self.out.send(f"job {self.count}")


class Balancer(tw.Component):
    def process(self, job, port):
        self.random.choice(self.ports("workers")).send(job)


class Worker(tw.Component):
    def __init__(self):
        super().__init__()
        self.out, self.jobs = self.add_port("out"), []

    @property
    def label(self):
        return f"{len(self.jobs) - 1} waiting" if self.jobs else "idle"

    def on_crash(self):
        self.jobs = []

    on_shutdown = on_crash

    def process(self, job, port):
        self.jobs.append(job)
        if len(self.jobs) == 1:
            self.begin()

    def begin(self):
        self.after(self.random.exponential(1.0), self.end)

    def end(self):
        self.out.send(self.jobs.pop(0).replace("job", "done"))
        self.record("jobs_left", len(self.jobs))
        if self.jobs:
            self.begin()


class Tray(tw.Component):
    label = 0

    def process(self, job, port):
        self.label += 1


def build(seed):
    sim = tw.Simulation(seed)
    sim.time_limit = "100s"
    arrivals, balancer = sim.add("arrivals", Arrivals()), sim.add("balancer", Balancer())
    workers = [sim.add(f"worker{number}", Worker()) for number in range(3)]
    tray = sim.add("tray", Tray()).add_port("in")
    arrivals.out.connect_to(balancer.add_port("in"), delay="0.5s")
    for worker in workers:
        balancer.add_port(worker.name, "workers").connect_to(worker.add_port("in"), delay="0.5s")
        worker.out.connect_to(tray, delay="0.5s")
    return sim
