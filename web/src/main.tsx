import { render } from "preact";
import { embeddedStore } from "./data/embedded";
import { routes } from "./data/store";
import "./base.css";

void embeddedStore()
  .get(routes.index)
  .then((index) => render(<p>{index.kernels.length} kernels</p>, document.body));
