// Package kconfig reads the kernel's Kconfig files and configurations.
package kconfig
