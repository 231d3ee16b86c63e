package server_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connecthttp"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/dakik-dev/dakik/client"
	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/gen/dakik/automation/v1/automationv1connect"
	"github.com/dakik-dev/dakik/internal/dakiktest"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

func TestMain(m *testing.M) { postgrestest.Main(m) }

const (
	admin     = apiv1.Role_ROLE_ADMIN
	operator  = apiv1.Role_ROLE_OPERATOR
	viewer    = apiv1.Role_ROLE_VIEWER
	gateway   = apiv1.Role_ROLE_GATEWAY
	worker    = apiv1.Role_ROLE_WORKER
	mailAdmin = apiv1.Role_ROLE_MAIL_ADMIN
	approver  = apiv1.Role_ROLE_APPROVER
)

// anyone includes those who have no credentials.
var anyone = []apiv1.Role{apiv1.Role_ROLE_UNSPECIFIED, admin, operator, viewer, gateway, worker, mailAdmin, approver}

// mayCall is written from the documented roles, and not from the protos' options, which it checks.
var mayCall = func() map[string][]apiv1.Role {
	admins, operators, readers := []apiv1.Role{admin}, []apiv1.Role{admin, operator}, []apiv1.Role{admin, operator, viewer}
	mailAdmins, approvers := []apiv1.Role{admin, mailAdmin}, []apiv1.Role{admin, mailAdmin, approver}
	people := []apiv1.Role{admin, operator, viewer, mailAdmin, approver}

	return map[string][]apiv1.Role{
		"SignInService.GetSignIn":         anyone,
		"SignInService.SignInWithKey":     anyone,
		"SignInService.RequestSignInLink": anyone,
		"SignInService.SignInWithLink":    anyone,
		"SignInService.SignOut":           anyone,

		"AdminService.CreateApiKey":     admins,
		"AdminService.ListApiKeys":      admins,
		"AdminService.RevokeApiKey":     admins,
		"AdminService.ListAuditEntries": admins,
		"AdminService.GetStatus":        readers,

		"AdminService.ListAlerts":       people,
		"AdminService.GetAlert":         people,
		"AdminService.ListAlertItems":   people,
		"AdminService.WatchAlerts":      people,
		"AdminService.AcknowledgeAlert": {admin, operator, mailAdmin, approver},

		"AdminService.CreateSubscription": admins,
		"AdminService.ListSubscriptions":  admins,
		"AdminService.UpdateSubscription": admins,
		"AdminService.DeleteSubscription": admins,
		"AdminService.TestSubscription":   admins,

		"AutomationService.CreateJob":        operators,
		"AutomationService.BatchCreateJobs":  operators,
		"AutomationService.ImportJobs":       operators,
		"AutomationService.UpdateJob":        operators,
		"AutomationService.DeleteJob":        operators,
		"AutomationService.TriggerJob":       operators,
		"AutomationService.SendCommand":      operators,
		"AutomationService.CancelRun":        operators,
		"AutomationService.CreateHold":       operators,
		"AutomationService.ReleaseHold":      operators,
		"AutomationService.PutCommandType":   admins,
		"AutomationService.GetJob":           readers,
		"AutomationService.ListJobs":         readers,
		"AutomationService.ExportJobs":       readers,
		"AutomationService.ExportRuns":       readers,
		"AutomationService.ListJobLabels":    readers,
		"AutomationService.GetRun":           readers,
		"AutomationService.ListRuns":         readers,
		"AutomationService.ListHolds":        readers,
		"AutomationService.PreviewSchedule":  readers,
		"AutomationService.ListCommandTypes": readers,
		"AutomationService.WatchEvents":      readers,

		"AutomationService.GetHold":                readers,
		"AutomationService.ListUnconfirmedDevices": readers,

		"AutomationService.ImportHolds":      operators,
		"AutomationService.CreateLimit":      operators,
		"AutomationService.UpdateLimit":      operators,
		"AutomationService.DeleteLimit":      operators,
		"AutomationService.CreateAdjustment": operators,
		"AutomationService.DeleteAdjustment": operators,
		"AutomationService.ListLimits":       readers,
		"AutomationService.ListAdjustments":  readers,
		"AutomationService.Forecast":         readers,
		"AutomationService.GetUsage":         readers,

		"DeviceService.CreateDevice":     operators,
		"DeviceService.UpdateDevice":     operators,
		"DeviceService.ImportDevices":    operators,
		"DeviceService.GetDevice":        readers,
		"DeviceService.ListDevices":      readers,
		"DeviceService.ListDeviceLabels": readers,
		"DeviceService.ExportDevices":    readers,

		"GatewayService.KeepCommands":     {admin, gateway},
		"GatewayService.PollCommands":     {admin, gateway},
		"GatewayService.ReportHeartbeats": {admin, gateway},
		"GatewayService.ReceiveCommands":  {admin, gateway},
		"GatewayService.ReportResults":    {admin, gateway},

		"WorkflowService.ApplyWorkflow":         admins,
		"WorkflowService.ArchiveWorkflow":       admins,
		"WorkflowService.UnarchiveWorkflow":     admins,
		"WorkflowService.PauseWorkflow":         operators,
		"WorkflowService.ResumeWorkflow":        operators,
		"WorkflowService.StartExecution":        operators,
		"WorkflowService.BatchStartExecutions":  operators,
		"WorkflowService.SignalExecution":       operators,
		"WorkflowService.CancelExecution":       operators,
		"WorkflowService.RedriveExecution":      operators,
		"WorkflowService.CreateBulkOperation":   operators,
		"WorkflowService.StopBulkOperation":     operators,
		"WorkflowService.GetBulkOperation":      readers,
		"WorkflowService.ListBulkOperations":    readers,
		"WorkflowService.GetWorkflow":           readers,
		"WorkflowService.ListWorkflows":         readers,
		"WorkflowService.ListWorkflowVersions":  readers,
		"WorkflowService.ListMissedOccurrences": readers,
		"WorkflowService.GetWorkflowStats":      readers,
		"WorkflowService.GetExecution":          readers,
		"WorkflowService.ListExecutions":        readers,
		"WorkflowService.WatchExecutions":       readers,
		"WorkflowService.ListTransitions":       readers,

		"WorkerService.PollTasks":     {admin, worker},
		"WorkerService.ReportTasks":   {admin, worker},
		"WorkerService.HeartbeatTask": {admin, worker},

		"NotificationService.UpdateSettings":      mailAdmins,
		"NotificationService.AddApprover":         mailAdmins,
		"NotificationService.RemoveApprover":      mailAdmins,
		"NotificationService.ListApprovers":       mailAdmins,
		"NotificationService.CreateRun":           mailAdmins,
		"NotificationService.SendTestMail":        mailAdmins,
		"NotificationService.ImportRoster":        mailAdmins,
		"NotificationService.ListRosterEntries":   mailAdmins,
		"NotificationService.DeleteRoster":        mailAdmins,
		"NotificationService.UploadImage":         mailAdmins,
		"NotificationService.DeleteImage":         mailAdmins,
		"NotificationService.ExportPerson":        mailAdmins,
		"NotificationService.ErasePerson":         mailAdmins,
		"NotificationService.ReadmitPerson":       mailAdmins,
		"NotificationService.GetRoster":           approvers,
		"NotificationService.ImportBlocklist":     approvers,
		"NotificationService.ExportRecipients":    approvers,
		"NotificationService.GetSettings":         approvers,
		"NotificationService.AddToBlocklist":      approvers,
		"NotificationService.RemoveFromBlocklist": approvers,
		"NotificationService.ListBlocklist":       approvers,
		"NotificationService.ListRecipients":      approvers,
		"NotificationService.ApproveRun":          approvers,
		"NotificationService.CancelRun":           approvers,
		"NotificationService.ExcludeRecipients":   approvers,
		"NotificationService.ResendRecipient":     approvers,
		"NotificationService.PreviewMail":         approvers,
		"NotificationService.IncludeRecipient":    approvers,
		"NotificationService.AddRecipient":        approvers,
		"NotificationService.ListMissingPeople":   approvers,
		"NotificationService.UpdateRecipient":     approvers,
		"NotificationService.ListImages":          approvers,
		"NotificationService.GetRun":              {admin, mailAdmin, approver, viewer},
		"NotificationService.ListRuns":            {admin, mailAdmin, approver, viewer},
		"NotificationService.GetReport":           {admin, mailAdmin, approver, viewer},
		"NotificationService.ExportReport":        {admin, mailAdmin, approver, viewer},
	}
}()

// everyMethod returns the methods in the descriptors of the contract, by "Service.Method".
func everyMethod() map[string]protoreflect.MethodDescriptor {
	methods := map[string]protoreflect.MethodDescriptor{}

	for file := range protoregistry.GlobalFiles.RangeFiles {
		for i := 0; strings.HasPrefix(file.Path(), "dakik/") && i < file.Services().Len(); i++ {
			service := file.Services().Get(i)

			for j := range service.Methods().Len() {
				method := service.Methods().Get(j)
				methods[fmt.Sprint(service.Name(), ".", method.Name())] = method
			}
		}
	}

	return methods
}

func specOf(method protoreflect.MethodDescriptor) connect.Spec {
	spec := connect.Spec{Procedure: fmt.Sprintf("/%s/%s", method.Parent().FullName(), method.Name()), Schema: method}
	if method.IsStreamingServer() {
		spec.StreamType = connect.StreamTypeServer
	}

	return spec
}

// callEmpty sends an empty request, and reads the response or the first message of the stream.
func callEmpty(t *testing.T, server *dakiktest.Server, method protoreflect.MethodDescriptor, authorization string) error {
	t.Helper()

	ctx, call := connect.NewClientContext(t.Context())
	if authorization != "" {
		call.RequestHeader().Set("Authorization", authorization)
	}

	connection := connect.NewClient(connecthttp.NewTransport(server.HTTP, server.URL))
	request, response := dynamicpb.NewMessage(method.Input()), dynamicpb.NewMessage(method.Output())

	if !method.IsStreamingServer() {
		return connection.CallUnary(ctx, specOf(method), request, response)
	}

	stream, err := connection.CallServerStream(ctx, specOf(method), request)
	require.NoError(t, err)

	defer stream.Close()

	return stream.Receive(response)
}

func requireReason(t *testing.T, err error, code connect.Code, reason apiv1.ErrorReason) {
	t.Helper()
	require.Equal(t, code, connect.CodeOf(err), err)
	require.Equal(t, reason, client.Reason(err), err)
}

func TestEachRoleCanDoExactlyWhatItShould(t *testing.T) {
	t.Parallel()

	server := dakiktest.Start(t)
	methods := everyMethod()
	require.ElementsMatch(t, slices.Collect(maps.Keys(mayCall)), slices.Collect(maps.Keys(methods)))

	for number := range apiv1.Role_name {
		role := apiv1.Role(number)
		if role == apiv1.Role_ROLE_UNSPECIFIED {
			continue
		}

		secret := server.NewKey(role.String(), role).GetSecret()

		for name, method := range methods {
			err := callEmpty(t, server, method, "Bearer "+secret)

			if !slices.Contains(mayCall[name], role) {
				require.Equal(t, connect.CodePermissionDenied, connect.CodeOf(err), "%s calling %s: %v", role, name, err)
			} else if err != nil {
				require.Contains(t, []connect.Code{connect.CodeInvalidArgument, connect.CodeNotFound, connect.CodeFailedPrecondition},
					connect.CodeOf(err), "%s calling %s: %v", role, name, err)
			}
		}
	}
}

// concernsDevices is written from the docs, like mayCall.
func concernsDevices(name string) bool {
	service, method, _ := strings.Cut(name, ".")

	wholeFleet := slices.Contains([]string{
		"PutCommandType", "CreateLimit", "ListLimits", "UpdateLimit", "DeleteLimit", "CreateAdjustment", "ListAdjustments", "DeleteAdjustment",
	}, method)

	return slices.Contains([]string{"AutomationService", "DeviceService", "GatewayService"}, service) && !wholeFleet ||
		slices.Contains([]string{"ListAlerts", "GetAlert", "ListAlertItems", "AcknowledgeAlert", "WatchAlerts"}, method)
}

func TestALimitedRoleCanDoOnlyWhatConcernsDevices(t *testing.T) {
	t.Parallel()

	server := dakiktest.Start(t)

	for _, role := range []apiv1.Role{operator, viewer, gateway} {
		secret := server.NewScopedKey(role.String(), north, role).GetSecret()

		for name, method := range everyMethod() {
			switch err := callEmpty(t, server, method, "Bearer "+secret); {
			case !slices.Contains(mayCall[name], role):
				require.Equal(t, apiv1.ErrorReason_ERROR_REASON_ROLE_MISSING, client.Reason(err), "%s calling %s: %v", role, name, err)
			case !concernsDevices(name) && !slices.Equal(mayCall[name], anyone):
				require.Equal(t, apiv1.ErrorReason_ERROR_REASON_OUT_OF_SCOPE, client.Reason(err), "%s calling %s: %v", role, name, err)
			case err != nil:
				require.Equal(t, connect.CodeInvalidArgument, connect.CodeOf(err), "%s calling %s: %v", role, name, err)
			}
		}
	}
}

func TestEveryMethodNeedsAValidKeyUnlessItIsOpenToAnyone(t *testing.T) {
	t.Parallel()

	server := dakiktest.Start(t)
	revoked := server.NewKey("gone", admin)

	_, err := server.Admin.RevokeApiKey(t.Context(), &adminv1.RevokeApiKeyRequest{Id: revoked.GetApiKey().GetId()})
	require.NoError(t, err)

	for name, method := range everyMethod() {
		for authorization, reason := range map[string]apiv1.ErrorReason{
			"":                              apiv1.ErrorReason_ERROR_REASON_KEY_MISSING,
			server.AdminKey:                 apiv1.ErrorReason_ERROR_REASON_KEY_MISSING,
			"Bearer not-the-key":            apiv1.ErrorReason_ERROR_REASON_KEY_INVALID,
			"Bearer " + revoked.GetSecret(): apiv1.ErrorReason_ERROR_REASON_KEY_INVALID,
		} {
			err := callEmpty(t, server, method, authorization)
			if slices.Equal(mayCall[name], anyone) {
				require.True(t, err == nil || connect.CodeOf(err) == connect.CodeInvalidArgument, "%s: %v", name, err)

				continue
			}

			requireReason(t, err, connect.CodeUnauthenticated, reason)
			require.ErrorContains(t, err, "Authorization")
			require.NotContains(t, err.Error(), "not-the-key")
		}
	}
}

func TestAKeyHasAllOfItsRoles(t *testing.T) {
	t.Parallel()

	server := dakiktest.Start(t)
	authorization := "bearer " + server.NewKey("both", viewer, gateway).GetSecret()

	require.NoError(t, callEmpty(t, server, everyMethod()["AutomationService.ListJobs"], authorization))
	require.NoError(t, callEmpty(t, server, everyMethod()["GatewayService.ReportResults"], authorization))
}

func openStream(t *testing.T, caller *client.Client) automationv1connect.GatewayServiceReceiveCommandsClientStream {
	t.Helper()

	stream, err := caller.Gateway.ReceiveCommands(t.Context(), &automationv1.ReceiveCommandsRequest{})
	require.NoError(t, err)

	_, err = stream.Receive()
	require.NoError(t, err)

	return stream
}

func TestRevokingAKeyEndsItsStreamsOnEveryReplica(t *testing.T) {
	t.Parallel()

	server := dakiktest.Start(t)
	key := server.NewKey("field", gateway)
	stream := openStream(t, server.StartReplica().Dial(key.GetSecret()))

	_, err := server.Admin.RevokeApiKey(t.Context(), &adminv1.RevokeApiKeyRequest{Id: key.GetApiKey().GetId()})
	require.NoError(t, err)

	_, err = stream.Receive()
	requireReason(t, err, connect.CodeUnauthenticated, apiv1.ErrorReason_ERROR_REASON_KEY_INVALID)
}
