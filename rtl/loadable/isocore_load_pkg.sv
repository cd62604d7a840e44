// What the parts of a loadable core share.
package isocore_load_pkg;
  // As LOAD_STATUS.state has them.
  typedef enum logic [2:0] {
    LoadEmpty,
    LoadErasing,
    LoadOpen,
    LoadDone,
    LoadDamaged,
    LoadForeign
  } load_e;

  // A word of either RAM arrives in columns of 32 bits, lowest first.
  function automatic int columns_of(int width);
    return (width + 31) / 32;
  endfunction
endpackage
