import type { ApiKey } from "@dakik/client/admin/v1/api_key";

/** With its number, since keys may share a name. */
export function keyName({ name, id }: ApiKey): string {
  return `${name} #${id}`;
}
