import { useQuery } from "@connectrpc/connect-query";
import { type GetSignInResponse, SignInService } from "@dakik/client/admin/v1/sign_in_service";
import type { UseQueryResult } from "@tanstack/react-query";
import { noLiveRefresh } from "../shared/queries";

/** Who is signed in. While nobody is it keeps asking, since a mailed link or the provider signs in from another tab. */
export function useSignIn(): UseQueryResult<GetSignInResponse, Error> {
  return useQuery(
    SignInService.method.getSignIn,
    {},
    {
      ...noLiveRefresh,
      refetchOnWindowFocus: true,
      refetchInterval: ({ state }) => (state.data?.caller ? false : 3000),
    },
  );
}
