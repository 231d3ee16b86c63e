// Package client is the Go client of Dakik.
//
// [Dial] returns the generated clients of the services, with the API key attached. [Reason] and [Violations]
// say why a call failed. [EncodePayload] and [DecodePayload] turn the message of a command type into the
// payload of a job, and back.
//
// [Client.RunGateway] is the receiving end: it hands each command to a function of yours and reports the
// outcome. Dakik delivers at least once, and the loop turns that into acting at most once for as long as it
// runs. Read its comment before connecting a real device. [Client.ReportHeartbeats] says which devices are alive.
//
// [Client.RunWorker] does the steps of workflows: it hands each task to the [TaskHandler] that its step names.
// [Typed] and [Output] let a handler work with structs of your own.
package client
