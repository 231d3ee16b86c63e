package client_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connectproto"

	"github.com/dakik-dev/dakik/client"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	commandv1 "github.com/dakik-dev/dakik/gen/dakik/command/v1"
)

func ExampleDial() {
	dakik, err := client.Dial(client.Config{URL: "http://127.0.0.1:8080", APIKey: os.Getenv("DAKIK_API_KEY")})
	if err != nil {
		log.Fatal(err)
	}

	page, err := dakik.Automation.ListJobs(context.Background(), &automationv1.ListJobsRequest{DeviceId: "pump-7"})
	if err != nil {
		log.Fatal(err)
	}

	for _, job := range page.GetJobs() {
		fmt.Println(job.GetName(), job.GetScheduleExpr())
	}
}

func ExampleReason() {
	// This is what CreateJob returns for a zone that does not exist.
	detail, _ := connectproto.NewErrorDetail(&apiv1.ErrorDetail{
		Reason:     apiv1.ErrorReason_ERROR_REASON_INVALID_SCHEDULE,
		Violations: []*apiv1.FieldViolation{{Field: "job.timezone", Message: "unknown zone"}},
	})
	err := connect.NewError(connect.CodeInvalidArgument, "job.timezone: unknown zone").WithDetail(detail)

	fmt.Println(client.Reason(err))

	for _, violation := range client.Violations(err) {
		fmt.Printf("%s: %s\n", violation.GetField(), violation.GetMessage())
	}

	// Output:
	// ERROR_REASON_INVALID_SCHEDULE
	// job.timezone: unknown zone
}

func ExampleEncodePayload() {
	commandType, payload, err := client.EncodePayload(&commandv1.PumpStart{DurationSec: 600})
	if err != nil {
		log.Fatal(err)
	}

	request := &automationv1.SendCommandRequest{DeviceId: "pump-7", CommandType: commandType, CommandPayload: payload}
	fmt.Println(request.GetCommandType(), request.GetCommandPayload().AsMap())

	// Output: PUMP_START map[duration_sec:600]
}

func ExampleDecodePayload() {
	commandType, payload, _ := client.EncodePayload(&commandv1.PumpStart{DurationSec: 600})
	command := &automationv1.Command{CommandType: commandType, CommandPayload: payload}

	var start commandv1.PumpStart
	if err := client.DecodePayload(command, &start); err != nil {
		log.Fatal(err)
	}

	fmt.Println(start.GetDurationSec())
	fmt.Println(client.DecodePayload(command, &commandv1.ValveOpen{}))

	// Output:
	// 600
	// UNREADABLE_COMMAND: the command is PUMP_START, not VALVE_OPEN
}

func ExampleClient_RunGateway() {
	dakik, err := client.Dial(client.Config{URL: "http://127.0.0.1:8080", APIKey: os.Getenv("DAKIK_API_KEY")})
	if err != nil {
		log.Fatal(err)
	}

	// These two stand for your device's driver.
	hasPressure := func() bool { return true }
	startPump := func(context.Context, string, int32) error { return nil }

	err = dakik.RunGateway(context.Background(), client.GatewayConfig{
		DeviceIDs: []string{"pump-7"},
		Handler: func(ctx context.Context, command *automationv1.Command) error {
			var start commandv1.PumpStart
			if err := client.DecodePayload(command, &start); err != nil {
				return err
			}

			// The pump has not been touched, so Dakik may retry.
			if !hasPressure() {
				return &client.Failure{Code: "LOW_PRESSURE", Message: "the inlet is dry"}
			}

			// After an error from here the pump may be running, so there is no retry.
			return startPump(ctx, command.GetAddress(), start.GetDurationSec())
		},
	})
	if err != nil {
		log.Fatal(err)
	}
}
