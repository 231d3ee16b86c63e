import { type ReactNode, useId } from "react";
import { useDeviceLabels } from "./deviceLabels";
import { SelectFilter, TextFilter } from "./FilterBar";
import type { Filters } from "./search";

interface Props<Name extends string> {
  filters: Filters<Name>;
  name: NoInfer<Name>;
  label: string;
  placeholder: string;
}

/** The keys of the devices' labels, the commonest first. */
export function useDeviceLabelKeys(): string[] {
  return [...new Set(useDeviceLabels().labels.map(([key]) => key))];
}

/** Takes labels, and suggests those that devices have. */
export function DeviceLabelFilter<Name extends string>(props: Props<Name>): ReactNode {
  const suggestions = useId();
  const { texts } = useDeviceLabels();

  return (
    <>
      <TextFilter {...props} list={suggestions} />
      <datalist id={suggestions}>
        {texts.map((text) => (
          <option key={text} value={text} />
        ))}
      </datalist>
    </>
  );
}

/** Chooses a label's key, such as `well`. */
export function LabelKeyFilter<Name extends string>(props: Props<Name>): ReactNode {
  const keys = new Set([useDeviceLabelKeys(), props.filters.values[props.name] ?? []].flat());

  return <SelectFilter {...props} data={[...keys]} />;
}
