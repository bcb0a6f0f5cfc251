import asyncio
import json

import tickwire as tw


def test_in_a_notebook_it_is_a_widget_that_runs_the_model_between_cells(models):
    async def notebook():
        net, frames = models.network(2), asyncio.Queue()
        widget = tw.view(net, height=300)
        widget.send = frames.put_nowait

        def say(content):
            widget._handle_custom_msg(content, [])

        say("nonsense")
        say({"page": "a", "text": json.dumps({"command": "run_to", "time": "1s"})})
        state = {}
        while state.get("time") != 1:
            message = await asyncio.wait_for(frames.get(), 20)
            state |= json.loads(message["text"])["frame"]
            say({"page": message["page"], "text": '{"command": "ready"}'})
        widget.close()
        assert (widget.model, widget.height) == (net, 300)
        return net.results()

    assert asyncio.run(notebook()).flows.equals(models.network(2).run(until="1s").flows)
