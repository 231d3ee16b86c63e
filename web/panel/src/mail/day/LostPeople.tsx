import { useQuery } from "@connectrpc/connect-query";
import { NotificationService } from "@dakik/client/notification/v1/notification_service";
import { Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { useCan } from "../../shared/access";
import { TextLink } from "../../shared/links";

const { getRoster } = NotificationService.method;

/** For a day that never had a list: leads to its people in the roster, so that somebody can write to them. */
export function LostPeople({ date }: { date: string }): ReactNode {
  const { t } = useTranslation("mail");
  const can = useCan();
  const { data } = useQuery(getRoster, {}, { enabled: can(getRoster) });

  return (
    data?.roster &&
    !data.staffService && (
      <Text>
        {t("day.lostHint")}{" "}
        <TextLink to="/mail/roster" search={{ date }} underline="always">
          {t("day.lostPeople")}
        </TextLink>
      </Text>
    )
  );
}
