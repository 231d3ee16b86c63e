import { Badge } from "@mantine/core";
import { Check, CircleDot, Clock, Minus, TriangleAlert, X } from "lucide-react";
import type { ReactNode } from "react";

// Each tone has a shape as well as a colour, for those who cannot tell the colours apart.
const tones = {
  good: { color: "green", Icon: Check },
  bad: { color: "red", Icon: X },
  warning: { color: "orange", Icon: TriangleAlert },
  busy: { color: "blue", Icon: CircleDot },
  waiting: { color: "violet", Icon: Clock },
  quiet: { color: "gray", Icon: Minus },
};

export type Tone = keyof typeof tones;

export function StatusBadge({ tone, children }: { tone: Tone; children: ReactNode }): ReactNode {
  const { color, Icon } = tones[tone];

  return (
    <Badge color={color} leftSection={<Icon size={12} strokeWidth={2.5} />}>
      {children}
    </Badge>
  );
}
