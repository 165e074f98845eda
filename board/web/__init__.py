"""The listener, the HTTP routes and the WebSocket. They only translate requests into calls."""
