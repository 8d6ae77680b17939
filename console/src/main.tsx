import { createRoot } from "react-dom/client";
import { takeTokenFromAddress } from "./api/client";
import { App } from "./shell/App";
import { connect } from "./shell/connect";
import { fetchPageAt } from "./shell/pages";
import { routeOf } from "./state/route";
import { noteTrouble } from "./state/session";
import "./styles/index.css";

takeTokenFromAddress();
connect().catch(noteTrouble);
fetchPageAt(routeOf(location.hash));
// A new link opened in this same tab differs only in its hash, so the page is not loaded again.
addEventListener("hashchange", () => takeTokenFromAddress() && void connect().catch(noteTrouble));

const root = document.getElementById("root");
if (root) createRoot(root).render(<App />);
