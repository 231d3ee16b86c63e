import { useQuery } from "@connectrpc/connect-query";
import { NotificationService } from "@dakik/client/notification/v1/notification_service";
import type { Run } from "@dakik/client/notification/v1/run";
import { Alert, Button, Group, Stack, Text } from "@mantine/core";
import { useForm } from "@mantine/form";
import { UserPlus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { useCan } from "../../shared/access";
import { ConfirmDialog } from "../../shared/ConfirmDialog";
import { AddressInput } from "../AddressInput";
import { SendTime } from "./DaySummary";
import { isClosed } from "./run";

const { addRecipient, getRoster, listMissingPeople } = NotificationService.method;

/** Offers whom the roster has and the day lacks. A staff service is not watched, so there the approver types the address. */
export function AddPeople({ run }: { run: Run }): ReactNode {
  const { t } = useTranslation("mail");
  const can = useCan();
  const enabled = can(addRecipient) && !run.passed && !isClosed(run);
  const missing = useQuery(listMissingPeople, { date: run.date }, { enabled }).data?.people ?? [];
  const staffService = useQuery(getRoster, {}, { enabled }).data?.staffService;
  const [adding, setAdding] = useState<{ email: string; name: string }>();

  return (
    <>
      {enabled && missing.length > 0 && (
        <Alert role="status" color="yellow" icon={<UserPlus size={18} />} title={t("add.missing")}>
          <Stack gap="xs">
            <Text inherit>{t("add.missingHint")}</Text>

            {missing.map(({ name, email }) => (
              <Group key={email} justify="space-between" wrap="nowrap">
                <Text inherit style={{ overflowWrap: "anywhere" }}>
                  <b>{name}</b> {email}
                </Text>
                <Button
                  size="xs"
                  variant="default"
                  flex="none"
                  aria-label={t("add.named", { name })}
                  onClick={() => setAdding({ email, name })}
                >
                  {t("add.confirm")}
                </Button>
              </Group>
            ))}
          </Stack>
        </Alert>
      )}

      {enabled && staffService && (
        <Button variant="default" size="xs" mr="auto" onClick={() => setAdding({ email: "", name: "" })}>
          {t("add.open")}
        </Button>
      )}

      {adding && <AddDialog run={run} {...adding} onClose={() => setAdding(undefined)} />}
    </>
  );
}

interface DialogProps {
  run: Run;
  email: string;
  name: string;
  onClose: () => void;
}

function AddDialog({ run, email, name, onClose }: DialogProps): ReactNode {
  const { t } = useTranslation("mail");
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
      <Text>{t(run.approvedAt ? "add.approved" : "add.waiting")}</Text>
      <Text fw={600}>
        <SendTime run={run} />
      </Text>
    </ConfirmDialog>
  );
}
