// These come first, so that the styles of components override them.
import "./ui/theme.css";
import "./ui/base.css";
import "./ui/controls.css";

import { render } from "preact";
import { embeddedStore } from "./data/embedded";
import { cached } from "./data/store";
import { StoreContext } from "./data/useDocument";
import { App } from "./shell/App";

render(
  <StoreContext.Provider value={cached(embeddedStore())}>
    <App />
  </StoreContext.Provider>,
  document.getElementById("app") ?? document.body,
);
