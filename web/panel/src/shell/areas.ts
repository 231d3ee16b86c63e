import * as adjustments from "../adjustments/area";
import * as alerts from "../alerts/area";
import * as audit from "../audit/area";
import * as commandTypes from "../command-types/area";
import * as devices from "../devices/area";
import * as executions from "../executions/area";
import * as forecast from "../forecast/area";
import * as holds from "../holds/area";
import * as jobs from "../jobs/area";
import * as keys from "../keys/area";
import * as limits from "../limits/area";
import * as mail from "../mail/area";
import * as overview from "../overview/area";
import * as runs from "../runs/area";
import * as subscriptions from "../subscriptions/area";
import * as usage from "../usage/area";
import * as workflows from "../workflows/area";

/** The areas, in the order of the navigation. An area's name here is the namespace of its translations. */
export const areas = {
  overview,
  alerts,
  devices,
  jobs,
  runs,
  holds,
  forecast,
  limits,
  adjustments,
  usage,
  workflows,
  executions,
  mail,
  commandTypes,
  subscriptions,
  keys,
  audit,
};
