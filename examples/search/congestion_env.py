"""A Gymnasium environment in which an agent sets TCP's window, and a small Q-learner for it.

python examples/search/congestion_env.py
"""

import random

import gymnasium
import numpy as np

import tickwire as tw

STEP = 0.04
FACTORS = (0.8, 1.0, 1.25)


class Steered(tw.CongestionControl):
    """Leaves the window to the agent, and keeps what it needs to see."""

    acked = 0
    queueing = 0.0  # the share of the round trip that was spent waiting

    def on_ack(self, feedback):
        self.acked += feedback.acked
        if feedback.rtt > 0:
            self.queueing = 1 - feedback.min_rtt / feedback.rtt

    def ignore(self, feedback):
        pass

    on_loss = on_ecn = on_timeout = on_recovered = on_idle = ignore


def build(seed):
    net = tw.Network(seed=seed, series=False, scalars=False)
    client, server = net.host("client"), net.host("server")
    net.rate = client.random.uniform(1e6, 5e6)  # the agent is not told
    net.link(
        client, server, rate=net.rate, delay="15ms", queue=tw.DropTailQueue(packet_capacity=50)
    )
    net.sender = client.add(
        tw.TcpBulkApp(connect_address="server", connect_port=80, congestion_control=Steered)
    )
    server.add(tw.TcpSinkApp(local_port=80))
    net.sim.advance(until=2 * STEP)  # past the handshake
    return net


def observe(net):
    control = net.sender.socket.congestion_control
    return np.array([control.queueing, min(control.cwnd / control.mss / 100, 1)], np.float32)


def act(net, action):
    control = net.sender.socket.congestion_control
    control.cwnd = min(max(control.cwnd * FACTORS[action], 2 * control.mss), 100 * control.mss)
    control.acked = 0


def reward(net):
    """The use that it made of the link, less the delay that it caused."""
    control = net.sender.socket.congestion_control
    return min(8 * control.acked / STEP / net.rate, 1) - control.queueing


def environment():
    return tw.Environment(
        build,
        observe=observe,
        act=act,
        reward=reward,
        observation_space=gymnasium.spaces.Box(0, 1, (2,)),
        action_space=gymnasium.spaces.Discrete(len(FACTORS)),
        every=STEP,
        until="4s",
    )


def state_of(observation):
    return min(int(observation[0] * 10), 9)


def learn(env, episodes):
    stream, values = random.Random(1), np.ones((10, len(FACTORS)))
    for episode in range(episodes):
        state, is_over = state_of(env.reset(seed=episode)[0]), False
        while not is_over:
            explores = stream.random() < 0.3
            action = stream.randrange(len(FACTORS)) if explores else values[state].argmax()
            observation, gain, _, is_over, _ = env.step(action)
            target = gain + 0.8 * values[state_of(observation)].max()
            values[state, action] += 0.05 * (target - values[state, action])
            state = state_of(observation)
    return lambda observation: values[state_of(observation)].argmax()


def mean_reward(env, policy, episodes=20):
    gains = []
    for seed in range(10_000, 10_000 + episodes):
        observation, is_over = env.reset(seed=seed)[0], False
        while not is_over:
            observation, gain, _, is_over, _ = env.step(policy(observation))
            gains.append(gain)
    return sum(gains) / len(gains)


if __name__ == "__main__":
    env = environment()
    env.action_space.seed(1)
    print(f"random:  {mean_reward(env, lambda _: env.action_space.sample()):.2f} a step")
    print(f"learned: {mean_reward(env, learn(env, episodes=100)):.2f} a step")
