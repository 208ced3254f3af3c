"""Runs a small gas on OpenMM's OpenCL platform, in two phases that have one native path."""

import openmm

SIDE = 3


def build():
    system, force = openmm.System(), openmm.NonbondedForce()
    system.addForce(force)
    for _ in range(SIDE ** 3):
        system.addParticle(40)
        force.addParticle(0, 0.3, 0.2)
    integrator = openmm.VerletIntegrator(0.002)
    context = openmm.Context(system, integrator, openmm.Platform.getPlatformByName("OpenCL"))
    context.setPositions([(i % SIDE, i // SIDE % SIDE, i // SIDE ** 2) for i in range(SIDE ** 3)])
    return context, integrator


def equilibrate(integrator):
    integrator.step(10)


def production(integrator):
    integrator.step(30)


context, integrator = build()
equilibrate(integrator)
production(integrator)
# PoCL may crash, with or without a profiler, if a program exits while it compiles.
context.getState(getPositions=True)
