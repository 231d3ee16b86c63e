import { createClient, type Interceptor, type Client as ServiceClient, type Transport } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-web";
import { AdminService } from "./gen/dakik/admin/v1/admin_service_pb.js";
import { AutomationService } from "./gen/dakik/automation/v1/automation_service_pb.js";
import { DeviceService } from "./gen/dakik/automation/v1/device_service_pb.js";
import { GatewayService } from "./gen/dakik/automation/v1/gateway_service_pb.js";
import { NotificationService } from "./gen/dakik/notification/v1/notification_service_pb.js";
import { WorkerService } from "./gen/dakik/workflow/v1/worker_service_pb.js";
import { WorkflowService } from "./gen/dakik/workflow/v1/workflow_service_pb.js";

export interface DialOptions {
  /** Where Dakik is, as in `https://dakik.example.org`. */
  url: string;
  /**
   * The API key, or a function that is asked before each call, for an OIDC token that gets renewed.
   * A page that Dakik itself serves leaves it out, and is known by its cookie.
   */
  apiKey?: string | (() => string | Promise<string>) | undefined;
  /** They run around every call, as for logging. */
  interceptors?: Interceptor[];
}

export interface Client {
  admin: ServiceClient<typeof AdminService>;
  automation: ServiceClient<typeof AutomationService>;
  device: ServiceClient<typeof DeviceService>;
  gateway: ServiceClient<typeof GatewayService>;
  notification: ServiceClient<typeof NotificationService>;
  worker: ServiceClient<typeof WorkerService>;
  workflow: ServiceClient<typeof WorkflowService>;
}

/** Returns the clients of the services. Nothing is sent until the first call. */
export function dial(options: DialOptions): Client {
  const transport = createTransport(options);

  return {
    admin: createClient(AdminService, transport),
    automation: createClient(AutomationService, transport),
    device: createClient(DeviceService, transport),
    gateway: createClient(GatewayService, transport),
    notification: createClient(NotificationService, transport),
    worker: createClient(WorkerService, transport),
    workflow: createClient(WorkflowService, transport),
  };
}

/** Returns the transport that `dial` uses, for libraries that take one, such as connect-query. */
export function createTransport({ url, apiKey, interceptors = [] }: DialOptions): Transport {
  // The message leaves the URL out, since it may hold a password or be a key in the wrong place.
  if (!/^(https?:\/\/[^/@]+(\/|$)|\/)/i.test(url)) {
    throw new TypeError("the URL must be like https://dakik.example.org, with no user name or password");
  }

  return createConnectTransport({
    baseUrl: url,
    useBinaryFormat: true,
    interceptors: apiKey === undefined ? interceptors : [bearer(apiKey), ...interceptors],
  });
}

function bearer(key: NonNullable<DialOptions["apiKey"]>): Interceptor {
  const current = typeof key === "string" ? () => key : key;

  if (typeof key === "string") {
    authorization(key);
  }

  return (next) => async (request) => {
    request.header.set("Authorization", authorization(await current()));

    return next(request);
  };
}

function authorization(key: string): string {
  // Headers would refuse such a key too, but with an error that quotes it.
  if (!/^[!-~]+$/.test(key.trim())) {
    throw new TypeError("the API key is empty, or holds a space or a character outside ASCII");
  }

  return `Bearer ${key.trim()}`;
}
