// Links from a finding into other views.
import type { Address } from "../../app/address";
import type { Finding } from "../../data/findings";

export function layoutAddress(_finding: Finding): Address | undefined {
  return undefined;
}

export function passAddress(_finding: Finding): Address | undefined {
  return undefined;
}
