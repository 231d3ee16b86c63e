import { createRouter } from "@tanstack/react-router";
import { rootRoute, shellRoute } from "../shared/area";
import { Loading } from "../shared/QueryState";
import * as signIn from "../sign-in/area";
import { areas } from "./areas";
import { CrashPage, notFoundRoute } from "./ErrorPages";
import { Shell } from "./Shell";

// Set here, since the shell imports the areas and they import its route.
shellRoute.update({ component: Shell });

const pages = Object.values(areas).flatMap((area) => [...area.routes]);

export const router = createRouter({
  routeTree: rootRoute.addChildren([shellRoute.addChildren([...pages, notFoundRoute]), ...signIn.routes]),
  defaultErrorComponent: CrashPage,
  defaultPendingComponent: Loading,
  defaultPendingMinMs: 0,
  defaultPreload: "intent",
  // Going from one job to another must not carry a half-filled form or an open dialog along.
  defaultRemountDeps: ({ params, routeId }) => (routeId === shellRoute.id ? undefined : params),
  scrollRestoration: true,
  // By default values are read as JSON, which would make the device "1e3" a number.
  parseSearch: (query) => Object.fromEntries(new URLSearchParams(query)),
  stringifySearch: (search) => {
    const query = new URLSearchParams(Object.entries(search).filter(([, value]) => value !== undefined)).toString();

    return query && `?${query}`;
  },
});

declare module "@tanstack/react-router" {
  interface Register {
    router: typeof router;
  }
}
