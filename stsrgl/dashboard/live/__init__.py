"""The live view: one component that plays a run in the browser. `web/` is its other half."""
