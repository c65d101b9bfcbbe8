"""What a user's agent has printed."""

from rl_tui.control.frame import Frame
from rl_tui.widgets.canvas import Canvas, narrow
from rl_tui.widgets.panel import Panel


class Output(Panel):
    def draw(self, canvas: Canvas, frame: Frame) -> None:
        look = self.look
        canvas.heading([("Printed", look.strong)], [("w", look.key), (" shows more", look.dim)])
        for y, (step, line) in enumerate(frame.output[-(canvas.height - 1) :], start=1):
            x = canvas.put(0, y, f"{step:,} ", look.dim)
            canvas.put(x, y, narrow(line.expandtabs()), look.text if step == frame.steps else look.dim)
