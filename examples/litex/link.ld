/* Code and constants in ROM, and variables in RAM. LiteX's crt0.S names the symbols. */
INCLUDE generated/regions.ld
ENTRY(_start)

SECTIONS {
  .text : { KEEP(*crt0.o(.text)) *(.text .text.*) } > rom
  .rodata : { *(.rodata .rodata.* .srodata .srodata.*) } > rom
  .data : ALIGN(4) { *(.data .data.* .sdata .sdata.*) . = ALIGN(4); } > sram AT > rom
  .bss (NOLOAD) : ALIGN(4) { *(.bss .bss.* .sbss .sbss.*) . = ALIGN(4); } > sram
  /DISCARD/ : { *(.eh_frame) }
}

_fdata = ADDR(.data);
_edata = _fdata + SIZEOF(.data);
_fdata_rom = LOADADDR(.data);
_fbss = ADDR(.bss);
_ebss = _fbss + SIZEOF(.bss);
_fstack = ORIGIN(sram) + LENGTH(sram);
