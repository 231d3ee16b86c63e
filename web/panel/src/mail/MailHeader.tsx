import { NotificationService } from "@dakik/client/notification/v1/notification_service";
import { Group } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { useCan } from "../shared/access";
import { ButtonLink } from "../shared/links";
import { PageHeader } from "../shared/PageHeader";

const { exportPerson, getReport, getRoster, listApprovers, listBlocklist, listRuns, updateSettings } =
  NotificationService.method;

const sections = [
  { name: "days", to: "/mail", needs: listRuns },
  { name: "report", to: "/mail/report", needs: getReport },
  { name: "roster", to: "/mail/roster", needs: getRoster },
  { name: "blocklist", to: "/mail/blocklist", needs: listBlocklist },
  { name: "privacy", to: "/mail/person", needs: exportPerson },
  { name: "approvers", to: "/mail/approvers", needs: listApprovers },
  { name: "template", to: "/mail/template", needs: updateSettings },
  { name: "settings", to: "/mail/settings", needs: updateSettings },
] as const;

interface Props {
  section: (typeof sections)[number]["name"];
  /** The page's buttons. */
  children?: ReactNode;
}

/** A section's heading, and the links to the other sections that the role may open. */
export function MailHeader({ section, children }: Props): ReactNode {
  const { t } = useTranslation("mail");
  const can = useCan();
  const open = sections.filter(({ needs }) => can(needs));

  return (
    <>
      {open.length > 1 && (
        <Group role="group" aria-label={t("title")} gap={4} mb="md">
          {open.map(({ name, to }) => (
            <ButtonLink
              key={name}
              to={to}
              activeOptions={{ exact: true, includeSearch: false }}
              variant={name === section ? "light" : "subtle"}
              color={name === section ? undefined : "gray"}
              px="xs"
            >
              {t(`${name}.title`)}
            </ButtonLink>
          ))}
        </Group>
      )}

      <PageHeader
        title={section === "days" ? t("title") : t(`${section}.title`)}
        description={t(`${section}.description`)}
      >
        {children}
      </PageHeader>
    </>
  );
}
