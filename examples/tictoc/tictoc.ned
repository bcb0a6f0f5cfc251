// Two players pass a ball, and then messages find their way through a small mesh.

simple Player
{
    parameters:
        bool serves = default(false);
        int hits = default(10);  // it lets the ball drop after so many
        volatile double reactionTime @unit(s) = default(0s);
    gates:
        input in;
        output out;
}

network TicToc
{
    submodules:
        tic: Player { serves = true; @display("p=60,80"); }
        toc: Player { @display("p=260,80"); }
    connections:
        tic.out --> { delay = 100ms; } --> toc.in;
        toc.out --> { delay = 100ms; } --> tic.in;
}

simple Wanderer
{
    gates:
        inout gate[];
}

network Mesh
{
    parameters:
        int size = default(6);
    types:
        channel Hop extends ned.DelayChannel { delay = 100ms; }
    submodules:
        node[size]: Wanderer { @display("p=50,50,ring,120"); }
    connections:
        for i = 0..size-1 {
            node[i].gate++ <--> Hop <--> node[(i + 1) % size].gate++;
        }
}
