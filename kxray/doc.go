// Package kxray runs the suite of gates that keeps writing about the Linux kernel true.
//
// [LoadConfig] reads a project's refcheck.toml, [Config.OpenTree] finds its kernel,
// and [Run] returns a [Report] of [Finding] values. [Confirm] records citations.
//
// The gates are ordinary analyzers of golang.org/x/tools/go/analysis. Pass your
// own to Run, or take kxray's from [Gates] and run them under another driver.
package kxray
