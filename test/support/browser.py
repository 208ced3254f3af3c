"""Drives headless Chromium through its DevTools protocol, over a pipe."""

import atexit
import base64
import json
import os
import select
import subprocess

from harness import environment, fresh, need

# Its sandbox refuses to run as root. No name resolves, so nothing can leave the machine.
FLAGS = ("--headless --no-sandbox --disable-gpu --disable-dev-shm-usage --no-first-run --disable-extensions "
         "--disable-background-networking --disable-component-update --disable-sync --disable-breakpad "
         "--no-proxy-server --remote-debugging-pipe").split() + ["--host-resolver-rules=MAP * ~NOTFOUND"]
KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27, "PageDown": 34, "End": 35, "Home": 36, "ArrowLeft": 37,
             "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40}
PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


class Browser:
    def __init__(self, width=1280, height=720, scale=1):
        need("chromium")
        home = fresh("home")
        # Chromium reads descriptor 3 and writes descriptor 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", *FLAGS,
             f"--user-data-dir={home}", "about:blank"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0, env=environment({"HOME": home}))
        atexit.register(self.close)
        self.unread, self.events, self.number, self.session = b"", [], 0, {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in "Page", "Runtime", "Log", "Network":
            self.call(f"{domain}.enable")
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=scale,
                  mobile=False)

    def close(self):
        self.process.stdin.close()
        self.process.wait(60)

    def receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.process.stdout], [], [], 120)[0], "Chromium does not answer"
            more = os.read(self.process.stdout.fileno(), 1 << 20)
            assert more, "Chromium has ended"
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **params):
        self.number += 1
        self.process.stdin.write(json.dumps(
            {"id": self.number, "method": method, "params": params, **self.session}).encode() + b"\0")
        while (message := self.receive()).get("id") != self.number:
            pass
        assert "error" not in message, message
        return message["result"]

    def seen(self, *methods):
        return [x["params"] for x in self.events if x["method"] in methods]

    def open(self, file, scheme="light"):
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.events.clear()
        self.call("Page.navigate", url=file.as_uri())
        while not self.seen("Page.loadEventFired"):
            self.receive()

    def value(self, expression):
        result = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in result, result
        return result["result"].get("value")

    def each(self, selector, expression="x.textContent"):
        return self.value(f"[...document.querySelectorAll({json.dumps(selector)})].map(x => {expression})")

    def text(self, selector):
        (text,) = self.each(selector)
        return text

    def press(self, *keys):
        for key in keys:
            text = {"Enter": "\r"}.get(key, key if len(key) == 1 else "")
            event = {"key": key, "windowsVirtualKeyCode": KEY_CODES.get(key) or ord(key.upper())}
            self.call("Input.dispatchKeyEvent", type="keyDown", text=text, **event)
            self.call("Input.dispatchKeyEvent", type="keyUp", **event)

    def click(self, selector, x=5, y=5):
        left, top = self.each(selector, "[x.getBoundingClientRect().x, x.getBoundingClientRect().y]")[0]
        for kind in "mousePressed", "mouseReleased":
            self.call("Input.dispatchMouseEvent", type=kind, x=left + x, y=top + y, button="left", clickCount=1)

    def complaints(self):
        return self.seen("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded",
                         "Page.javascriptDialogOpening")

    def requests(self):
        return [x["request"]["url"] for x in self.seen("Network.requestWillBeSent")]

    def screenshot(self):
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])
