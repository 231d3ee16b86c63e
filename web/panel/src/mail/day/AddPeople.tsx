import { useQuery } from "@connectrpc/connect-query";
import { type MissingPerson, NotificationService } from "@dakik/client/notification/v1/notification_service";
import type { Recipient } from "@dakik/client/notification/v1/recipient";
import type { Run } from "@dakik/client/notification/v1/run";
import { Alert, Button, Group, Stack, Text } from "@mantine/core";
import { useForm } from "@mantine/form";
import { UserPlus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { useCan } from "../../shared/access";
import { ConfirmDialog } from "../../shared/ConfirmDialog";
import { formatDay } from "../../shared/format";
import { AddressInput } from "../AddressInput";
import { SendTime } from "./DaySummary";
import { Outcome } from "./RecipientStatus";
import { isClosed } from "./run";

type Candidate = Partial<Pick<MissingPerson, "entry" | "earlier">>;

const { addRecipient, listMissingPeople } = NotificationService.method;

/** Offers whom the roster has and the day lacks. A staff service is not watched, so there the approver adds `byAddress`. */
export function AddPeople({ run, byAddress }: { run: Run; byAddress?: boolean }): ReactNode {
  const { t } = useTranslation("mail");
  const can = useCan();
  const enabled = can(addRecipient) && !run.passed && !isClosed(run);
  const { people: missing = [], staffService } =
    useQuery(listMissingPeople, { date: run.date }, { enabled }).data ?? {};
  const [adding, setAdding] = useState<Candidate>();

  return (
    <>
      {enabled && missing.length > 0 && (
        <Alert role="status" color="yellow" icon={<UserPlus size={18} />} title={t("add.missing")}>
          <Stack gap="xs">
            <Text inherit>{t("add.missingHint")}</Text>

            {missing.map((person) => (
              <Group key={person.entry?.email} justify="space-between" wrap="nowrap">
                <div style={{ overflowWrap: "anywhere" }}>
                  <b>{person.entry?.name}</b> {person.entry?.email}
                  <EarlierRow person={person.earlier} run={run} />
                </div>
                <Button
                  size="xs"
                  variant="default"
                  flex="none"
                  aria-label={t("add.named", { name: person.entry?.name })}
                  onClick={() => setAdding(person)}
                >
                  {t("add.confirm")}
                </Button>
              </Group>
            ))}
          </Stack>
        </Alert>
      )}

      {enabled && byAddress && staffService && (
        <Button variant="default" size="xs" mr="auto" onClick={() => setAdding({})}>
          {t("add.open")}
        </Button>
      )}

      {adding && <AddDialog run={run} {...adding} onClose={() => setAdding(undefined)} />}
    </>
  );
}

function EarlierRow({ person, run }: { person?: Recipient; run: Run }): ReactNode {
  const { t } = useTranslation("mail");

  return (
    person && (
      <Stack gap={2}>
        <Text size="xs">
          {t("add.earlier", { day: formatDay(person.date), name: person.name, email: person.email || "–" })}
        </Text>
        <Outcome person={person} run={run} />
      </Stack>
    )
  );
}

function AddDialog({ run, entry, earlier, onClose }: Candidate & { run: Run; onClose: () => void }): ReactNode {
  const { t } = useTranslation("mail");
  const { email = "", name } = entry ?? {};
  const form = useForm({ initialValues: { email } });

  return (
    <ConfirmDialog
      method={addRecipient}
      request={{ date: run.date, email: form.values.email }}
      form={email ? undefined : form}
      title={email ? t("add.title", { name }) : t("add.open")}
      confirm={t("add.confirm")}
      done={({ recipient }) => t("add.done", { name: recipient?.name })}
      onClose={onClose}
    >
      {!email && <AddressInput description={t("add.addressHint")} {...form.getInputProps("email")} />}
      <EarlierRow person={earlier} run={run} />
      <Text>{t(run.approvedAt ? "add.approved" : "add.waiting")}</Text>
      <Text fw={600}>
        <SendTime run={run} />
      </Text>
    </ConfirmDialog>
  );
}
