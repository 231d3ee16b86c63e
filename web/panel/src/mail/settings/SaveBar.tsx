import { Alert, Button, Group, Stack, Text } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { ActionButton } from "../../shared/ActionButton";
import { Fact } from "../../shared/Facts";
import { LeaveGuard } from "../../shared/LeaveGuard";
import { Refusal } from "../../shared/Refusal";
import type { Edit, FieldName, Values } from "./useEdit";

interface Props<Form extends Values> {
  edit: Edit<Form>;
  action: { pending: boolean; refusal: { error: unknown; placed: string[] }; reset: () => void };
  /** More buttons. */
  children?: ReactNode;
}

/** The end of a form of settings: what stands in the way of saving, and the buttons. */
export function SaveBar<Form extends Values>({ edit, action, children }: Props<Form>): ReactNode {
  const { t } = useTranslation(["mail", "shared"]);
  const clean = edit.changed.length === 0;

  function discard(): void {
    edit.startFrom();
    action.reset();
  }

  return (
    <>
      {edit.clashes.length > 0 && (
        <Alert color="yellow" icon={<TriangleAlert size={18} />} title={t("edit.clash")}>
          <ValueList names={edit.clashes} values={edit.stored} />
          <Button size="xs" variant="default" mt="xs" onClick={edit.keepMine}>
            {t("edit.keepMine")}
          </Button>
        </Alert>
      )}

      <Refusal {...action.refusal} />

      <Group gap="xs">
        <ActionButton type="submit" loading={action.pending} disabled={clean || edit.clashes.length > 0}>
          {t("shared:save")}
        </ActionButton>
        {children}

        {!clean && (
          <Button variant="subtle" onClick={discard}>
            {t("edit.discard")}
          </Button>
        )}
      </Group>

      {!clean && <LeaveGuard />}
    </>
  );
}

export function ValueList({ names, values }: { names: FieldName[]; values: Values }): ReactNode {
  const { t } = useTranslation("mail");

  return (
    <Stack component="dl" gap="xs" m={0}>
      {names.map((name) => (
        <Fact key={name} label={t(`field.${name}`)}>
          <Text span style={{ whiteSpace: "pre-wrap" }}>
            {name === "language"
              ? t(`language.${values[name] as "TURKISH" | "ENGLISH"}`)
              : [values[name]].flat().join(", ") || "–"}
          </Text>
        </Fact>
      ))}
    </Stack>
  );
}
