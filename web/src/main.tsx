// These come first, so that the styles of components override them.
import "./ui/theme.css";
import "./ui/base.css";
import "./ui/controls.css";

import { render } from "preact";
import { embeddedStore } from "./data/embedded";
import { isServed } from "./data/served";
import { cached } from "./data/store";
import { StoreContext } from "./data/useDocument";
import { App } from "./shell/App";
import { Served } from "./shell/Served";

const page = isServed() ? (
  <Served />
) : (
  <StoreContext.Provider value={cached(embeddedStore())}>
    <App />
  </StoreContext.Provider>
);
render(page, document.getElementById("app") ?? document.body);
