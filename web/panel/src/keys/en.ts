export const en = {
  title: "Keys",
  description: "Programs, gateways and people call Dakik with a key. Its roles decide what it may do.",
  empty: "There are no keys yet",
  name: "Name",
  roles: "Roles",
  created: "Created",
  active: "Active",
  revoked: "Revoked",
  own: "Your key",
  labels: {
    name: "Device labels",
    hint: "Limits an operator, a viewer or a gateway to the devices that have all of these, as in farm=north, crop=peach.",
    none: "No limit",
  },
  create: {
    open: "New key",
    nameHint: "Who or what will use it. The audit trail shows this name.",
    confirm: "Create key",
  },
  secret: {
    title: "The key for {{name}}",
    once: "Copy it now. Dakik keeps only its hash, and cannot show it again.",
    lost: "The key was created, but the answer with its secret never arrived. Revoke it and create another.",
  },
  revoke: {
    open: "Revoke",
    title: "Revoke {{name}}?",
    warning:
      "Whatever uses this key stops working at once, and whoever signed in with it is signed out. This cannot be undone.",
    own: "You are signed in with this key. You will be signed out, and will need another way to sign in.",
    confirm: "Revoke key",
    done: "{{name}} is revoked.",
  },
  may: {
    ADMIN: "Everything, keys included.",
    OPERATOR: "Changes and runs jobs, places holds, steers executions.",
    VIEWER: "Reads jobs, runs and executions, and changes nothing.",
    MAIL_ADMIN: "Everything about the daily mail, and nothing else.",
    APPROVER: "Approves or cancels the daily mail, and keeps the blocklist.",
    GATEWAY: "Receives commands for devices and reports their results.",
    WORKER: "Carries out the steps of workflows.",
  },
};
