import { createClient, type Interceptor, type Client as ServiceClient, type Transport } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-web";
import { AdminService } from "./gen/dakik/admin/v1/admin_service_pb.js";
import { AutomationService } from "./gen/dakik/automation/v1/automation_service_pb.js";
import { GatewayService } from "./gen/dakik/automation/v1/gateway_service_pb.js";
import { NotificationService } from "./gen/dakik/notification/v1/notification_service_pb.js";
import { WorkerService } from "./gen/dakik/workflow/v1/worker_service_pb.js";
import { WorkflowService } from "./gen/dakik/workflow/v1/workflow_service_pb.js";

export interface DialOptions {
  /** Where Dakik is, as in `https://dakik.example.org`. */
  url: string;
  /** The API key. A page that Dakik itself serves leaves it out, and is known by its cookie. */
  key?: string;
  interceptors?: Interceptor[];
}

export interface Client {
  admin: ServiceClient<typeof AdminService>;
  automation: ServiceClient<typeof AutomationService>;
  gateway: ServiceClient<typeof GatewayService>;
  notification: ServiceClient<typeof NotificationService>;
  worker: ServiceClient<typeof WorkerService>;
  workflow: ServiceClient<typeof WorkflowService>;
}

/** Returns a client of every service. Nothing is sent until the first call. */
export function dial(options: DialOptions): Client {
  const transport = createTransport(options);

  return {
    admin: createClient(AdminService, transport),
    automation: createClient(AutomationService, transport),
    gateway: createClient(GatewayService, transport),
    notification: createClient(NotificationService, transport),
    worker: createClient(WorkerService, transport),
    workflow: createClient(WorkflowService, transport),
  };
}

/** Returns the transport that `dial` uses, for libraries that take one, such as connect-query. */
export function createTransport({ url, key, interceptors = [] }: DialOptions): Transport {
  return createConnectTransport({
    baseUrl: url,
    useBinaryFormat: true,
    interceptors: key === undefined ? interceptors : [bearer(key.trim()), ...interceptors],
  });
}

function bearer(key: string): Interceptor {
  // Headers would refuse such a key too, but with an error that quotes it.
  if (!/^[!-~]+$/.test(key)) {
    throw new TypeError("the API key is empty, or holds a space or a character outside ASCII");
  }

  return (next) => (request) => {
    request.header.set("Authorization", `Bearer ${key}`);

    return next(request);
  };
}
