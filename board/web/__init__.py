"""The doors: the listener, HTTP routes and the WebSocket. They hold no logic of their own."""
